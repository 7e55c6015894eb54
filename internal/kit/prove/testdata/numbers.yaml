version: 1
sources:
  a:
    files: "a/*.csv"
    key: [id]
    columns: [{name: id, type: int}, {name: "n", type: int}]
  b:
    files: "b/*.csv"
    key: [id]
    columns: [{name: id, type: int}, {name: "n", type: int}]
