# Spark's output: gzipped files in folders, backslash escapes, a UUID in the key, and a date as watermark.
version: 1
sources:
  devices:
    files: devices/*/part-*.csv.gz
    key: [device_id, channel]
    sequence_by: [seen_at, log_offset]
    delete_when: {column: event, values: [removed, expired]}
    watermark: {column: day, lookback: 2d}
    max_rejected: 20%
    csv: {escape: '\', decimal: ".", date_order: dmy, timezone: Australia/Sydney, nulls: [nil, "?"]}
    columns:
      - {name: event, type: string, enum: [reading, removed, expired]}
      - {name: log_offset, type: int, min: 0}
      - {name: seen_at, type: timestamp}
      - {name: day, type: date, required: true}
      - {name: device_id, type: uuid}
      - {name: channel, type: string}
      - {name: reading, type: float}
      - {name: temperature, type: float, min: -40, max: 85, aliases: [temp_c]}
      - {name: counter, type: int}
      - {name: energy, type: decimal, precision: 28, scale: 9}
      - {name: online, type: bool}
      - {name: level, type: int, enum: [1, 2, 3], default: 1}
      - {name: firmware, type: string, pattern: 'v\d\.\d{2}', required: true}
      - {name: label, type: string, max_length: 12}
      - {name: message, type: string}
      - {name: gateway, type: uuid}
      - {name: booted_at, type: timestamp}
      - {name: installed_on, type: date}
      - {name: checked_on, type: date, formats: [MMMM d yyyy, dd_MM_yyyy]}
