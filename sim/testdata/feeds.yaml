# The settings of the recipes, in other combinations.
version: 1
sources:
  packed_parts:
    files: packed_parts/*.csv.zst
    file_date: {pattern: '(\d\d\.\d\d\.\d\d)', format: dd.MM.yy}
    snapshot: true
    max_rejected: 10%
    csv: {quote: "'", delimiter: "¦", footer: '^(?:COUNT (?P<rows>\d{8})|SUM (?P<price>.+))$', decimal: ","}
    key: [id]
    delete_when: {column: gone, not_null: true}
    columns:
      - {name: id, type: int}
      - {name: note, type: string}
      - {name: price, type: decimal, precision: 9, scale: 3, unit: "€"}
      - {name: gone, type: bool}
      - {name: part, type: string, from: file}
  keyless_snapshots:
    files: keyless_snapshots/*/*.zip
    file_date: {pattern: '/(\d{8})/'}
    ready_file: done
    snapshot: true
    columns:
      - {name: seen, type: timestamp, formats: [excel_serial]}
      - {name: note, type: string, max_length: 30}
  ready_folders:
    files: [ready_folders/first.csv, 'ready_folders/*/data.{csv,zip,zst}']
    ready_file: _SUCCESS
    key: [id]
    sequence_by: [at]
    duplicate_keys: hold
    new_columns: hold
    csv: {timezone: Europe/Lisbon, footer: '^#'}
    columns:
      - {name: note, type: string}
      - {name: id, type: int, position: 7}
      - {name: at, type: timestamp, formats: [epoch_seconds]}
      - {name: day, type: date, formats: [excel_serial]}
      - {name: rate, type: float, unit: "%"}
      - {name: line, type: int, from: line}
  fixed_last:
    files: [fixed_last/z*.csv, fixed_last/fixes.csv]
    key: [id]
    sequence_by: [line]
    csv: {quote: none, nulls: [NA], century_start: 1930}
    columns:
      - {name: id, type: string, fake: company}
      - {name: born, type: date, formats: [yyMMdd]}
      - {name: paid, type: bool, true_values: [ja, "2"]}
      - {name: amount, type: int, unit: EUR}
      - {name: line, type: int, from: line}
  monthly:
    files: monthly/*.csv
    file_date: {pattern: '_(.+)\.csv', format: MMM-yyyy}
    key: [payee, nth]
    csv: {delimiter: "||", escape: '\'}
    delete_when: {column: reason, not_null: true}
    columns:
      - {name: payee, type: string, max_length: 20}
      - {name: nth, type: int, from: occurrence}
      - {name: reason, type: string}
      - {name: due, type: date, formats: [epoch_millis]}
  keyless_window:
    files: keyless_window/*.zip
    file_date: {pattern: '(\d{4}-\d\d-\d\d)'}
    strategy: watermark
    watermark: {column: at, lookback: 2d}
    columns:
      - {name: at, type: timestamp, required: true}
      - {name: day, type: date, from_file: '(\d{4}-\d\d-\d\d)'}
      - {name: note, type: string, max_length: 10}
