version: 1
sources:
  card:
    files: card/*.csv
    key: [posted, payee, amount, nth]
    missing_columns: hold
    csv:
      date_order: mdy
      decimal: "."
      footer: '^Total,,"?(?P<amount>[^"]+)"?$'
    columns:
      - {name: posted, type: date, aliases: [Posted Date]}
      - {name: payee, type: string, max_length: 100, fake: company}
      - {name: amount, type: decimal, precision: 12, scale: 2, unit: "$"}
      - {name: nth, type: int, from: occurrence}
  fees:
    files: fees/*.csv
    csv: {date_order: mdy, decimal: "."}
    columns:
      - {name: charged, type: date, required: true}
      - {name: rate, type: decimal, precision: 5, scale: 2, unit: "%"}
      - {name: fee, type: decimal, precision: 12, scale: 2}
