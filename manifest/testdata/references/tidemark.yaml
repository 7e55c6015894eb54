version: 1
x-common: &common {files: "*.csv", key: [id], columns: [{name: id, type: int}, {name: other, type: int}]}
sources:
  customers: {<<: *common}
  misspelt: {<<: *common, references: [{source: customer, columns: [other]}]}
  no_column: {<<: *common, references: [{source: customers, columns: [othre]}]}
  twice: {<<: *common, references: [{source: customers, columns: [other, other]}]}
  again: {<<: *common, references: [{source: customers, columns: [other]}, {source: customers, columns: other}]}
  bare: {<<: *common, references: [customers, {source: customers}, {columns: [other]}]}
  itself: {<<: *common, references: [{source: itself, columns: [other]}]}
  a: {<<: *common, references: [{source: b, columns: [other]}]}
  b: {<<: *common, references: [{source: c, columns: [other]}]}
  c: {<<: *common, references: [{source: a, columns: [other]}]}
