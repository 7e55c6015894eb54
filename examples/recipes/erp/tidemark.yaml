version: 1
sources:
  stock:
    files: stock/STOCK_*.{txt,zip}
    file_date: {pattern: 'STOCK_(\d\d-\d\d-\d{4})', format: dd-MM-yyyy}
    key: [item]
    missing_columns: hold
    csv:
      delimiter: "~|~"
      quote: none
      footer: '^TRAILER~\|~(?P<rows>\d+)~\|~(?P<quantity>\d+-?)$'
      century_start: 1950
    columns:
      - {name: item, type: string, pattern: '\d{6}'}
      - {name: description, type: string, max_length: 40}
      - {name: quantity, type: int, min: -99999, max: 99999}
      - {name: first_stocked, type: date, formats: [dd-MMM-yy]}
      - {name: active, type: bool, true_values: [J], false_values: [N]}
