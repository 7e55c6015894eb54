version: 1
sources:
  log:
    files: [./LOAD*.csv, "2*.csv"]
    file_date: {pattern: '(\d{8})', format: ddMMyyyy}
    ready_file: _SUCCESS
    new_columns: ignore
    missing_columns: hold
    csv: {delimiter: "~|~", quote: none, footer: '^T,(?P<rows>\d+),(?P<amount>.+)', century_start: 1950}
    columns:
      - {name: amount, type: decimal, unit: "$", min: ($5), position: 2}
      - {name: paid, type: bool, true_values: Sim, false_values: [Não, x], default: true}
      - {name: born, type: date, formats: [dd-MMM-yy, excel_serial], min: 01-JAN-60}
  statement:
    files: s/*.csv
    key: [day, nth]
    delete_when: {column: deleted_at, not_null: true}
    csv: {delimiter: ¦, quote: "'"}
    columns:
      - {name: day, type: date}
      - {name: nth, type: int, from: occurrence}
      - {name: path, type: string, from: file}
      - {name: deleted_at, type: timestamp, formats: epoch_millis}
