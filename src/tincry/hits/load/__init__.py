"""The load on the specimen, and how the testing machine's clock lies against the AE system's."""
