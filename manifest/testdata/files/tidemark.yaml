version: 1
x-common: &common {key: id, columns: [{name: id, type: int}]}
sources:
  a: {<<: *common, files: ../*.csv}
  b: {<<: *common, files: /data/*.csv}
  c: {<<: *common, files: 'C:\data\*.csv'}
  d: {<<: *common, files: 'sales\*.csv'}
  e: {<<: *common, files: "{a,..}/*.csv"}
  f: {<<: *common, files: "[a.csv"}
  g: {<<: *common, files: sales/}
  h:
    <<: *common
    files: a.csv
    csv: {delimiter: pipe, encoding: ansi, timezone: Local, decimal: comma, skip_rows: -1, date_order: ymd}
