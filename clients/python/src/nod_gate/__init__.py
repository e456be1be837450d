"""Put nod between a Python agent and its tools.

The frameworks' adapters are nod_gate.langchain and nod_gate.openai_agents.
"""

from ._call import Call, Refused
from ._session import Session

__all__ = ["Call", "Refused", "Session"]
