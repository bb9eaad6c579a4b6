string sku      # what to pick
string station  # where it is, as site.yaml names it
