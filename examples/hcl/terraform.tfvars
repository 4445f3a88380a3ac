cluster_name = "demo"

pools = {
  web   = {}
  batch = { categories = ["c"], cpu = 400, spot = true }
}
