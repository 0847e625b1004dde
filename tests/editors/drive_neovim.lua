-- nvim --clean --headless -l drive_neovim.lua CONFIG_FOLDER PAPER. A failed assertion exits with 1.
vim.opt.runtimepath:append(arg[1])
vim.lsp.enable('slipcheck')

local function wait(what, condition)
  assert(vim.wait(120000, condition, 20), 'timed out waiting for ' .. what .. ': ' .. vim.inspect(vim.diagnostic.get(0)))
end

local function go_to(text)
  assert(vim.fn.search('\\V' .. vim.fn.escape(text, '\\'), 'cw') > 0, text)
end

local function flagged(rule)
  local line = vim.fn.line('.') - 1
  return vim.iter(vim.diagnostic.get(0, { lnum = line })):find(function(found)
    return found.code == rule and found.source == 'slipcheck'
  end)
end

local function run_action(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return vim.startswith(action.title, title) end })
end

local messages, progress = {}, {}
vim.lsp.handlers['window/showMessage'] = function(_, params) table.insert(messages, params.message) end
vim.api.nvim_create_autocmd('LspProgress', {
  callback = function(event) progress[event.data.params.value.kind] = true end,
})

vim.cmd.edit(arg[2])
go_to([[T = 2\pi]])
wait('the dimension slip', function() return flagged('dimension-mismatch') end)
go_to('ab + b^2 - a^2')
wait('the algebra slip', function() return flagged('false-step') end)
wait('three slips in all', function() return #vim.diagnostic.get(0) == 3 end)
wait('inlay hints', function() return #vim.lsp.inlay_hint.get({ bufnr = 0 }) > 0 end)

vim.lsp.buf.hover()
wait('the hover', function() return vim.b.lsp_floating_preview end)
local hover = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), 0, -1, false)
assert(hover[1]:find('refuted') and hover[1]:find('2ab'), hover[1])

run_action('Localize faulty')
wait('the summary', function() return #messages > 0 and progress.begin and progress['end'] end)
assert(messages[1]:find('line 19'), messages[1])
vim.cmd('17,21SlipcheckLocalize')
wait('the second summary', function() return #messages > 1 end)
assert(messages[2]:find('line 19'), messages[2])

run_action('Localize what this rests on')
wait('the links to what it rests on', function() return flagged('localized') end)
wait('the third summary', function() return #messages > 2 end)
assert(messages[3]:find('rests on') and messages[3]:find('faulty: line 19'), messages[3])
assert(flagged('localized').user_data.lsp.relatedInformation[1].location.range.start.line == 18)

run_action('Replace')
wait('the slip to go', function() return #vim.diagnostic.get(0) == 2 and not flagged('false-step') end)
assert(vim.api.nvim_get_current_line():find('a^2 + 2ab + b^2', 1, true))

local function review(summary)
  vim.cmd.SlipcheckReview()
  wait(summary, function() return vim.fn.getqflist({ title = 0 }).title:find(summary) end)
  return vim.tbl_filter(function(item) return item.valid == 1 end, vim.fn.getqflist())
end

local listed = review('4 findings, 1 suspect')
assert(#listed == 5 and #vim.fn.getqflist() > 10 and vim.startswith(listed[5].text, 'suspect '), vim.inspect(listed))
vim.cmd('cfirst | 4cnext')
assert(vim.fn.expand('%:t') == 'two.tex' and vim.api.nvim_get_current_line():find('x^3', 1, true))
wait('the chapter', function() return #vim.lsp.inlay_hint.get({ bufnr = 0 }) > 0 end)
run_action('Not a slip')
wait('the dismissal', function() return messages[#messages]:find('recorded in') end)
assert(#review('4 findings, 0 suspects') == 4)
vim.cmd.cclose()

for name, filetype in pairs({ ['notes.ipynb'] = 'json', ['page.qmd'] = 'quarto' }) do
  vim.cmd('hide edit ' .. name)
  assert(vim.bo.filetype == filetype, vim.bo.filetype)
  go_to('= a^2 + ab')
  wait('the slip in ' .. name, function() return flagged('false-step') end)
  assert(flagged('false-step').col == vim.fn.col('.') - 1)
  go_to('s^2')
  vim.lsp.buf.definition()
  wait('the definition', function() return vim.api.nvim_get_current_line():find('Let $s', 1, true) end)
end

vim.cmd('hide edit other.json')
local other = vim.api.nvim_get_current_buf()

-- Neovim counts columns in bytes, and takes a chapter without LaTeX keywords for plain TeX.
local filetypes = { tex = 'plaintex', md = 'markdown', Rmd = 'rmd', rst = 'rst', Rnw = 'rnoweb' }
for suffix, filetype in pairs(filetypes) do
  local name = 'chapter.' .. suffix
  vim.cmd('hide edit ' .. name)
  assert(vim.bo.filetype == filetype, vim.bo.filetype)
  local line = 'é 𝛼 $(a+b)^2 = (a+b)(a+b) = a^2 + ab + b^2$'
  vim.api.nvim_buf_set_lines(0, 0, -1, false, { line })
  wait('the slip in ' .. name, function() return flagged('false-step') end)
  assert(flagged('false-step').col == line:find('= a^2', 1, true) - 1)
end
assert(#vim.lsp.get_clients({ bufnr = other }) == 0, 'JSON that is no notebook is left alone')
