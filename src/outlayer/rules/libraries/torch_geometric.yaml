defaults: {framework: torch}
rows:
  torch_geometric.nn.{GCNConv,SAGEConv,GraphConv,ChebConv,SGConv,Linear}:
    {role: layer, parameters: "in_channels, out_channels", units: out_channels, rank: 2, gated: true}
  torch_geometric.nn.{GATConv,GATv2Conv}: {role: layer, rank: 2, gated: true}  # its size depends on its heads
  torch_geometric.nn.global_{mean,max}_pool: {role: step, applies: pooling, parameters: x}
