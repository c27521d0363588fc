"""The few-shot protocol, and the engine that runs features on tasks."""
