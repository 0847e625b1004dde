-- For Neovim 0.11 or later. Copy this file to ~/.config/nvim/lsp/ and call vim.lsp.enable('slipcheck').
local TYPES = { finding = 'E', suspect = 'N', problem = 'W' }

-- Each entry is followed by its reasons, as lines that :cnext skips.
local function fill_quickfix(client, review)
  local items = {}
  for _, entry in ipairs(review.entries) do
    local item = vim.lsp.util.locations_to_items({ entry }, client.offset_encoding)[1]
    local chance = type(entry.confidence) == 'number' and (' %.0f%%'):format(math.min(entry.confidence * 100, 99)) or ''
    item.type, item.text = TYPES[entry.kind], ('%s%s: %s'):format(entry.kind, chance, entry.message)
    table.insert(items, item)
    for _, reason in ipairs(entry.reasons) do
      table.insert(items, { text = '- ' .. reason })
    end
    if entry.fix then
      table.insert(items, { text = '- fix: ' .. entry.fix.title })
    end
  end
  vim.fn.setqflist({}, ' ', { title = 'slipcheck: ' .. review.summary, items = items })
  vim.cmd('botright cwindow')
  vim.notify('slipcheck: ' .. review.summary)
end

---@type vim.lsp.Config
return {
  cmd = { 'slipcheck', 'server' },
  -- A chapter without LaTeX keywords is detected as plaintex, and a notebook as JSON.
  filetypes = { 'tex', 'plaintex', 'markdown', 'quarto', 'rmd', 'rst', 'rnoweb', 'json' },
  root_markers = { 'slipcheck.toml', '.git' },
  root_dir = function(buffer, start)
    if vim.bo[buffer].filetype ~= 'json' or vim.api.nvim_buf_get_name(buffer):match('%.ipynb$') then
      start(vim.fs.root(buffer, vim.lsp.config.slipcheck.root_markers))
    end
  end,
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
    vim.api.nvim_buf_create_user_command(buffer, 'SlipcheckReview', function()
      client:exec_cmd({ title = 'Review', command = 'slipcheck.review' }, { bufnr = buffer }, function(failure, review)
        if failure then
          vim.notify('slipcheck: ' .. failure.message, vim.log.levels.ERROR)
        elseif review then
          fill_quickfix(client, review)
        end
      end)
    end, { desc = 'List the findings and suspects of the project in the quickfix list' })
  end,
}
