-- For Neovim 0.11 or later. Copy this file to ~/.config/nvim/lsp/ and call vim.lsp.enable('slipcheck').
---@type vim.lsp.Config
return {
  cmd = { 'slipcheck', 'server' },
  -- A chapter without LaTeX keywords is detected as plaintex.
  filetypes = { 'tex', 'plaintex', 'markdown' },
  root_markers = { 'slipcheck.toml', '.git' },
  on_attach = function(client, buffer)
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
    if vim.lsp.codelens.enable then
      vim.lsp.codelens.enable(true, { bufnr = buffer })
    end
    vim.api.nvim_buf_create_user_command(buffer, 'SlipcheckLocalize', function(lines)
      local arguments = { vim.uri_from_bufnr(buffer), lines.line1, lines.line2 }
      local command = lines.bang and 'slipcheck.upstream' or 'slipcheck.localize'
      client:exec_cmd({ title = 'Localize', command = command, arguments = arguments }, { bufnr = buffer })
    end, { range = true, bang = true, desc = 'Localize faulty steps; with !, in all that the line rests on' })
  end,
}
