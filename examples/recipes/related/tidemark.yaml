version: 1
sources:
  suppliers:
    files: suppliers/*.csv
    snapshot: true
    key: [supplier_id]
    columns:
      - {name: supplier_id, type: int}
      - {name: name, type: string, max_length: 100, fake: company}
  articles:
    files: articles/*.csv
    snapshot: true
    key: [article_id]
    references: [{source: suppliers, columns: [supplier_id]}]
    columns:
      - {name: article_id, type: int}
      - {name: supplier_id, type: int, required: true}
      - {name: name, type: string, max_length: 100, fake: productname}
