# A Portuguese export under a title row: a text key, one sequence column, a flag for deletes,
# decimal commas and day-first dates.
version: 1
sources:
  contracts:
    files: contratos/*.csv
    key: [referência]
    sequence_by: [alterado]
    delete_when: {column: apagado, values: [true]}
    watermark: {column: alterado, lookback: 3d}
    csv: {decimal: ",", date_order: dmy, timezone: Europe/Lisbon, nulls: [n/d, "-"], skip_rows: 1}
    columns:
      - {name: titular, type: string, required: true, max_length: 100, fake: company}
      - {name: referência, type: string, max_length: 30, aliases: [Ref.]}
      - {name: notas, type: string}
      - {name: estado, type: string, enum: [ativo, suspenso, em análise], default: ativo}
      - {name: código_postal, type: string, pattern: '\d{4}-\d{3}'}
      - {name: desconto, type: decimal, precision: 5, scale: 3, min: 0, max: 50}
      - {name: saldo, type: decimal, precision: 38, scale: 2}
      - {name: consumo, type: int}
      - {name: fator, type: float}
      - {name: débito_direto, type: bool}
      - {name: contador, type: uuid}
      - {name: início, type: date}
      - {name: assinado, type: timestamp}
      - {name: visita, type: timestamp, formats: ["dd.MM.yyyy HH:mm", "yyyyMMddHHmmss"]}
      - {name: apagado, type: bool, default: false}
      - {name: alterado, type: timestamp, aliases: [Alterado em]}
