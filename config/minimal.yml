# The least that runs: discovery on every table of one database, into ./tablelaw.sqlite.
sources:
  shop: {url: "postgresql://reader:${SHOP_PASSWORD}@localhost/shop"}
jobs:
  nightly: {source: shop}
