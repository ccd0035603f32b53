# Takes this folder out of discovery and out of the workspace's protection.
