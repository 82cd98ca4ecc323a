// The real clients against `tabwire serve`. The link's minute of silence passes in a second browser meanwhile.
import { describe } from 'node:test';
import { clients } from './serve/clients.mjs';
import { gate } from './serve/gate.mjs';
import { link } from './serve/link.mjs';

describe('serve', { concurrency: true }, () => {
  describe('the WebSocket link', { concurrency: false }, link);
  describe('over the native host', { concurrency: false }, () => {
    describe('clients', clients);
    describe('the DevTools gate', gate);
  });
});
