# Sources whose rules leave room for every hard case.
version: 1
sources:
  plain: &plain
    files: plain/*.csv
    key: [code, part]
    sequence_by: [changed, revision]
    delete_when: {column: op, values: [D, X]}
    watermark: {column: changed, lookback: 3d}
    csv: {nulls: [nil, "?"]}
    columns:
      - {name: code, type: string, max_length: 20}
      - {name: part, type: int}
      - {name: changed, type: timestamp}
      - {name: revision, type: int}
      - {name: op, type: string, enum: [I, U, D, X]}
      - {name: label, type: string, max_length: 40, aliases: [Title, Caption, Heading]}
      - {name: sku, type: string, pattern: '[A-Z]+', min_length: 3, required: true}
      - {name: price, type: decimal, precision: 20, scale: 2}
      - {name: stock, type: int, min: -5, max: 500, default: 7}
      - {name: weight, type: float}
      - {name: open, type: bool}
      - {name: due, type: date, formats: [dd.MM.yyyy, d MMM yyyy]}
      - {name: seen, type: timestamp}
      - {name: device, type: uuid}
  windowed: {<<: *plain, files: windowed/*.csv, strategy: watermark}
  local: {<<: *plain, files: local/*.csv.gz, csv: {nulls: [nil, "?"], decimal: ",", date_order: dmy, timezone: Europe/Lisbon}}
