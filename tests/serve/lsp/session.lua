-- A user's session in Neovim. What it sees goes to seen.json.
local seen = {}

local function underlined()
  local words = {}
  for _, found in ipairs(vim.diagnostic.get(0)) do
    local line = vim.api.nvim_buf_get_lines(0, found.lnum, found.lnum + 1, true)[1]
    table.insert(words, line:sub(found.col + 1, found.end_col))
  end
  return words
end

local function expect(count)
  assert(vim.wait(60000, function() return #underlined() == count end, 20), vim.inspect({ count, seen, underlined() }))
  table.insert(seen, underlined())
end

local function act(word, title)
  assert(vim.fn.search(word, "wc") > 0, word)
  local chosen = false
  vim.ui.select = function(items, options, choose)
    for _, item in ipairs(items) do
      if not chosen and options.format_item(item):find(title, 1, true) then
        chosen = true
        choose(item)
      end
    end
  end
  vim.lsp.buf.code_action()
  assert(vim.wait(60000, function() return chosen end, 20), title)
end

local function session()
  if vim.lsp.config then
    dofile("../from_the_docs.lua")
    vim.cmd("edit app.py")
  else -- Debian's Neovim is older than the docs ask for
    vim.cmd("edit app.py")
    vim.lsp.buf_attach_client(0, vim.lsp.start_client({ cmd = { "typomine", "lsp" }, root_dir = vim.fn.getcwd() }))
  end
  expect(2)
  vim.api.nvim_buf_set_lines(0, 0, 0, true, { "# 🎉 Keep the two lists in seperate files.", "# It is definately wrong." })
  expect(4)
  act("definately", "Allow 'definately'")
  expect(3)
  act("seperate", "Fix all that is safe")
  expect(1)
  act("recieve", "to 'receive' (changes a string)")
  expect(0)
  vim.fn.delete("typomine-words.txt")
  expect(1)
  vim.cmd("write")
  vim.fn.writefile({ vim.fn.json_encode(seen) }, "../seen.json")
end

local ok, problem = pcall(session)
io.stderr:write(ok and "" or problem)
vim.cmd(ok and "qall!" or "cquit")
