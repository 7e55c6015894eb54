# Children come before their parents here, so that the order cannot matter.
version: 1
x-id: &id {name: id, type: int}
x-at: &at {name: changed_at, type: timestamp}
x-op: &op {name: op, type: string, enum: [I, U, D]}
x-note: &note {name: note, type: string}
x-changes: &changes {sequence_by: [changed_at], delete_when: {column: op, values: [D]}}
sources:
  lines:
    <<: *changes
    files: lines/*.csv
    key: [order_id, line_no]
    references: [{source: orders, columns: [order_id]}, {source: products, columns: [sku]}]
    columns: [{name: order_id, type: uuid}, {name: line_no, type: int}, {name: sku, type: string, required: true}, *at, *op, *note]
  orders:
    <<: *changes
    files: orders/*.csv
    key: [order_id]
    references: [{source: accounts, columns: [region, buyer]}, {source: accounts, columns: [payer_region, payer]}]
    csv: {encoding: latin1, delimiter: ";"}
    columns:
      - {name: order_id, type: uuid}
      - {name: region, type: string, required: true}
      - {name: buyer, type: int, required: true}
      - {name: payer_region, type: string}
      - {name: payer, type: int}
      - *at
      - *op
      - *note
  accounts:
    <<: *changes
    files: accounts/*.csv
    key: [region, id]
    strategy: watermark
    watermark: {column: changed_at, lookback: 2d}
    columns: [{name: region, type: string}, *id, *at, *op, *note]
  products:
    files: products/*.csv
    key: [sku]
    snapshot: true
    columns: [{name: sku, type: string}, *note]
  invoices: # one to one
    files: invoices/*.csv
    key: [order_id]
    references: [{source: orders, columns: [order_id]}]
    columns: [{name: order_id, type: uuid}, *note]
  baskets: # many to many
    files: baskets/*.csv
    key: [order_id, sku]
    references: [{source: orders, columns: [order_id]}, {source: products, columns: [sku]}]
    columns: [{name: order_id, type: uuid}, {name: sku, type: string}, *note]
  prices:
    files: prices/*.csv
    key: [sku, valid_at]
    references: [{source: products, columns: [sku]}]
    columns: [{name: sku, type: string}, {name: valid_at, type: timestamp}, *note]
  stock: # a whole table under one name
    files: stock.csv
    key: [sku, day]
    references: [{source: products, columns: [sku]}]
    columns: [{name: sku, type: string}, {name: day, type: date}, *note]
  tickets: # half of the reference is in the key
    files: tickets/*.csv
    key: [region, id]
    references: [{source: accounts, columns: [region, account]}, {source: queues, columns: [queue]}]
    columns: [{name: region, type: string}, *id, {name: account, type: int}, {name: queue, type: int, default: 99}, *note]
  queues: # its keys come round again
    <<: *changes
    files: queues/*.csv
    key: [id]
    references: [{source: products, columns: [sku]}]
    columns: [{name: id, type: int, min: 1, max: 12}, {name: sku, type: string}, *at, *op]
