export const PAGES = {
  '/form': `<title>Form</title><label>Name <input id=who></label>
    <button id=greet onclick="out.textContent = 'Hello ' + who.value + ' ' + event.isTrusted">Greet</button><p id=out></p>
    <a id=more href=/popup target=_blank>More</a> <button id=warn onclick="alert('Careful')">Warn</button>
    <br><iframe id=widget title=Widget src="{{other}}/frame"></iframe>`,
  '/frame': `<input id=note aria-label=Note><button id=send onclick="fetch('/sent?' + note.value)">Send</button>`,
  '/popup': '<title>Popup</title><h1>Opened</h1>',
  '/plain': '<title>Plain</title><label>Name <input id=who></label><button>Save</button>',
};
