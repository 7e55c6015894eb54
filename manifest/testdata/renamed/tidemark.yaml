version: 1
x-common: &common {files: "*.csv", key: id, columns: [{name: id, type: int}]}
sources:
  itself: {<<: *common, renamed_from: itself}
  early: {<<: *common, renamed_from: first}
  first: {<<: *common, renamed_from: old}
  second: {<<: *common, renamed_from: old}
  path: {<<: *common, renamed_from: a/b}
  list: {<<: *common, renamed_from: [a, b]}
  Recased: {<<: *common, renamed_from: recased, duplicate_keys: first}
