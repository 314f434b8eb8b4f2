"""The dialect of HLO ops on buffers."""
