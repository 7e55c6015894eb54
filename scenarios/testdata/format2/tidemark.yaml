version: 1
targets: [sqlserver, duckdb, postgres]
sources:
  orders:
    files: orders/*.csv
    key: [id]
    sequence_by: [updated_at]
    delete_when: {column: op, values: [D]}
    watermark: {column: day, lookback: 2d}
    columns:
      - {name: id, type: int}
      - {name: day, type: date, required: true}
      - {name: updated_at, type: timestamp}
      - {name: total, type: decimal, precision: 9, scale: 2, min: 0}
      - {name: weight, type: float, min: 0, max: 50}
      - {name: paid, type: bool}
      - {name: ticket, type: uuid}
      - {name: code, type: string, pattern: '[A-Z]{3}', aliases: [sku]}
      - {name: op, type: string, enum: [I, U, D], default: I}
  people:
    files: people/*
    key: [id]
    sequence_by: [n]
    delete_when: {column: op, values: [D]}
    scd2: true
    load_time_column: loaded
    columns:
      - {name: id, type: int}
      - {name: v, type: string}
      - {name: n, type: int}
      - {name: op, type: string, default: U}
  prices:
    files: prices/*.csv
    key: [id]
    snapshot: true
    file_date: {pattern: '(\d{8})'}
    scd2: true
    columns:
      - {name: id, type: int}
      - {name: v, type: string}
  stock:
    files: stock/*.csv
    key: [id]
    columns:
      - {name: id, type: int}
      - {name: v, type: string}
  rates:
    files: rates/*.csv
    key: [id]
    snapshot: true
    columns:
      - {name: id, type: int}
      - {name: v, type: string}
