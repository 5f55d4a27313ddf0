"""The three published networks as their papers write them, in plain float32 layers, and their inputs."""
