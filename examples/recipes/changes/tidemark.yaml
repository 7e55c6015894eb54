version: 1
sources:
  accounts:
    files: [dms/LOAD*.csv, dms/2*.csv]
    key: [account_id]
    delete_when: {column: op, values: [D]}
    columns:
      - {name: op, type: string, enum: [I, U, D], default: I}
      - {name: account_id, type: int}
      - {name: plan, type: string, max_length: 20}
  contacts:
    files: dataverse/*.csv
    key: [contact_id]
    sequence_by: [version_number]
    delete_when: {column: is_delete, values: [true]}
    csv: {header: false}
    columns:
      - {name: contact_id, type: uuid}
      - {name: version_number, type: int}
      - {name: is_delete, type: bool, default: false}
      - {name: city, type: string, max_length: 60, fake: city}
      - {name: language, type: string, max_length: 5, default: en}
  users:
    files: users/*.csv
    key: [user_id]
    sequence_by: [updated_at]
    delete_when: {column: deleted_at, not_null: true}
    new_columns: ignore
    columns:
      - {name: user_id, type: int}
      - {name: updated_at, type: timestamp}
      - {name: deleted_at, type: timestamp}
      - {name: role, type: string, enum: [reader, editor]}
