"""Where galleries are kept: in a folder, or in a Milvus collection."""

from passframe.services.matcher.stores.copying import copy_store
from passframe.services.matcher.stores.errors import no_gallery
from passframe.services.matcher.stores.locations import Location, open_store

__all__ = ["Location", "copy_store", "no_gallery", "open_store"]
