version: 1
sources:
  devices:
    files: postgres/devices-*.csv
    key: [device_id]
    sequence_by: [seen_at]
    columns:
      - {name: device_id, type: int}
      - {name: seen_at, type: timestamp, formats: [epoch_millis]}
      - {name: online, type: bool}
      - {name: owner, type: string, max_length: 60, position: 4, fake: company}
      - {name: site, type: string, max_length: 60, position: 5, fake: city}
  tickets:
    files: bcp/tickets-*.txt
    key: [ticket_id]
    csv: {header: false, delimiter: tab, quote: none}
    columns:
      - {name: ticket_id, type: int}
      - {name: note, type: string, max_length: 200}
      - {name: opened_at, type: timestamp, required: true}
