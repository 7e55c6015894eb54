version: 1
sources:
  products:
    files: products/*/part-*.csv
    file_date: {pattern: 'date=(\d{4}-\d\d-\d\d)/'}
    ready_file: _SUCCESS
    snapshot: true
    key: [product_id]
    csv: {escape: '\'}
    columns:
      - {name: product_id, type: int}
      - {name: name, type: string, max_length: 100, fake: productname}
      - {name: price, type: decimal, precision: 10, scale: 2}
