# An American change feed: a composite key, two sequence columns, and an operation code.
version: 1
sources:
  orders:
    files: orders/*.csv
    key: [store, order_no]
    sequence_by: [updated_at, revision]
    delete_when: {column: op, values: [D, X]}
    watermark: {column: ordered_at, lookback: 7d}
    csv: {decimal: ".", date_order: mdy, timezone: America/New_York, nulls: ['\N', "(null)"]}
    columns:
      - {name: store, type: string, max_length: 20}
      - {name: order_no, type: int}
      - {name: ordered_at, type: timestamp, required: true}
      - {name: updated_at, type: timestamp}
      - {name: revision, type: int}
      - {name: op, type: string, enum: [I, U, D, X]}
      - {name: customer, type: string, max_length: 40, aliases: [Client]}
      - {name: status, type: string, enum: [open, paid, shipped, returned], required: true}
      - {name: remarks, type: string}
      - {name: coupon, type: string, pattern: '[A-Z]{3}\d{2}'}
      - {name: quantity, type: int, min: 1, max: 500, default: 1}
      - {name: points, type: int}
      - {name: amount, type: decimal, precision: 19, scale: 4}
      - {name: weight, type: float}
      - {name: gift, type: bool}
      - {name: session, type: uuid}
      - {name: shipped_at, type: timestamp}
      - {name: due_on, type: date}
      - {name: paid_on, type: date, formats: [d MMM yyyy, yyyy_MM_dd]}
