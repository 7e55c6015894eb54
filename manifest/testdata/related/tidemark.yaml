version: 1
sources:
  lines:
    files: lines/*.csv
    key: [order_id, line_no]
    references: {source: orders, columns: order_id}
    columns: [{name: order_id, type: int}, {name: line_no, type: int}]
  orders:
    files: orders/*.csv
    key: [id]
    columns: [{name: id, type: int}]
