Gid gid
NodeEntitiesInfo[] node_entities_info_seq
