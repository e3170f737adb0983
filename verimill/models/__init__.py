"""One model interface over embedded, served and LangChain back ends."""
