version: 1
sources:
  orders:
    files: orders/*.csv
    key: [order_id]
    sequence_by: [updated_at]
    delete_when: {column: op, values: [D]}
    watermark: {column: updated_at}
    csv: {delimiter: ",", encoding: utf-8}
    columns:
      - {name: order_id, type: int}
      - {name: updated_at, type: timestamp}
      - {name: customer, type: string}
      - {name: amount, type: decimal, precision: 12, scale: 2}
      - {name: op, type: string, enum: [I, U, D], required: true}
