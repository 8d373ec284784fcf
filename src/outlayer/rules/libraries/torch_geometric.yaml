packages: [torch_geometric]
aliases:
  torch_geometric\.nn\.(conv|dense|models|norm|pool|glob|sequential)\.([a-z_0-9]+\.)*: torch_geometric.nn.
defaults: {framework: torch}
rows:
  # Convolutions that end in a linear map
  torch_geometric.nn.{GCN,Graph,Cheb,SG,SSG,TAG,LE,MF,NN,GMM,Spline,PNA,PDN,EG,FeaSt,ClusterGCN,RGCN,FastRGCN,ResGatedGraph,GEN}Conv: &conv
    {role: layer, parameters: "in_channels, out_channels", units: out_channels, rank: 2, gated: true}
  torch_geometric.nn.SAGEConv:
    {<<: *conv, parameters: "in_channels, out_channels, aggr='mean', normalize=False", unless: [normalize]}
  torch_geometric.nn.{Linear,HeteroLinear,DenseGCNConv,DenseGraphConv}: {<<: *conv, rank: null, shape: unknown}
  # Their size depends on their heads, or on other options.
  torch_geometric.nn.{GAT,GATv2,SuperGAT,RGAT,Transformer,Hypergraph,MixHop,GCN2,Signed}Conv: {role: layer, rank: 2, gated: true}
  torch_geometric.nn.MLP:
    {role: layer, parameters: "*, plain_last=True", unless: [plain_last], shape: unknown, gated: true}
  torch_geometric.nn.{GCN,GraphSAGE,GIN,GAT,PNA,EdgeCNN}:
    {<<: *conv, parameters: "in_channels, hidden_channels, num_layers, out_channels=None"}
  torch_geometric.nn.{AttentiveFP,PMLP}: {<<: *conv, parameters: "in_channels, hidden_channels, out_channels"}
  torch_geometric.nn.LINKX: {<<: *conv, parameters: "num_nodes, in_channels, hidden_channels, out_channels"}

  torch_geometric.nn.global_{mean,max}_pool: {role: step, applies: pooling, parameters: x}
  # Sums over nodes, which leave logits as logits
  torch_geometric.nn.global_add_pool: {role: step, applies: arithmetic, linear: true, parameters: x}
  torch_geometric.nn.{APPNP,LGConv}: {role: step, applies: arithmetic, linear: true}
  torch_geometric.nn.{BatchNorm,LayerNorm,InstanceNorm,GraphNorm,PairNorm}: {role: step, applies: normalization}
  torch_geometric.nn.DataParallel: {role: wrapper, parameters: module, function: true}
