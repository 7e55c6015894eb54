version: 1
sources:
  order:
    files: [a*.csv, a*.csv, ../b.csv]
    file_date: {pattern: '\d+', format: dd-MM}
    ready_file: done/_SUCCESS
    key: id
    columns: [{name: id, type: int}]
  keyless:
    files: k*.csv
    sequence_by: at
    columns:
      - {name: at, type: timestamp, formats: epoch}
      - {name: Source_File, type: string}
      - {name: nth, type: int, from: occurrence, max: 3}
  form:
    files: f*.csv
    key: id
    delete_when: {column: id, not_null: true, values: 1}
    csv: {quote: none, escape: \, footer: '^T,(?P<row>\d+)', century_start: 0}
    columns:
      - {name: id, type: int, position: 1, unit: "-"}
      - {name: path, type: int, from: file, position: 2}
      - {name: ok, type: bool, true_values: [x, "false", ""], false_values: X, position: 1}
      - {name: note, type: string, unit: kg}
  everything:
    files: e*.csv
    csv: {footer: 'Total|', delimiter: "'|", quote: "'"}
    columns: [{name: id, type: int}]
