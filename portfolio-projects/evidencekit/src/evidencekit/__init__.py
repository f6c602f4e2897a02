"""What both products share: documents, the network, retrieval, models and the citation check."""

from evidencekit.core.forwarding import forward_released_names

forward_released_names(__name__)
