"""Where the server departs from pygls: it keeps no second copy of a text, and leaves no request unanswered."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams, JsonRpcInvalidRequest
from pygls.protocol import LanguageServerProtocol, lsp_method


class Protocol(LanguageServerProtocol):
    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        """pygls would split the whole text at each edit, and miscount lines after a form feed."""
        self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE](params)

    @lsp_method(types.NOTEBOOK_DOCUMENT_DID_CHANGE)
    def lsp_notebook_document__did_change(self, params: types.DidChangeNotebookDocumentParams) -> None:
        self.fm.features[types.NOTEBOOK_DOCUMENT_DID_CHANGE](params)

    def structure_message(self, data: dict[str, Any]) -> Any:
        """A message that doesn't fit its method stays a plain table."""
        try:
            return super().structure_message(data)
        except JsonRpcException:
            return data

    def handle_message(self, message: Any) -> None:
        if getattr(message, "jsonrpc", None) != self.VERSION:
            self._refuse_malformed(message if isinstance(message, dict) else {"id": getattr(message, "id", None)})
        elif self._shutdown and hasattr(message, "id") and hasattr(message, "method"):
            self.refuse(message.id, JsonRpcInvalidRequest("the server has been shut down"))
        else:
            super().handle_message(message)

    def _refuse_malformed(self, message: dict[str, Any]) -> None:
        """A notification or an answer is never answered."""
        if "id" not in message or "result" in message or "error" in message:
            return
        number = message["id"] if isinstance(message["id"], int | str) else None
        if message.get("jsonrpc") == self.VERSION and isinstance(message.get("method"), str):
            self.refuse(number, JsonRpcInvalidParams(f"these are not the parameters of `{message['method']}`"))
        else:
            self.refuse(number, JsonRpcInvalidRequest("this is not a request in JSON-RPC 2.0"))

    def refuse(self, number: int | str | None, cause: JsonRpcException) -> None:
        error = {"code": cause.code, "message": cause.message}
        self._send_data({"jsonrpc": self.VERSION, "id": number, "error": error})
