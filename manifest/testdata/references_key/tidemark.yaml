version: 1
x-common: &common
  files: "*.csv"
  columns: [{name: id, type: int}, {name: code, type: string}, {name: cents, type: decimal}, {name: mills, type: decimal, precision: 18, scale: 3}]
sources:
  pairs: {<<: *common, key: [id, code]}
  prices: {<<: *common, key: [cents]}
  short: {<<: *common, key: [id], references: [{source: pairs, columns: [id]}]}
  swapped: {<<: *common, key: [id], references: [{source: pairs, columns: [code, id]}]}
  scale: {<<: *common, key: [id], references: [{source: prices, columns: [mills]}]}
