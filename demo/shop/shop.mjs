// The shop's buttons and its tools share these five functions.
/* global document */
const PRODUCTS = [
  { id: 'assam', name: 'Assam black tea', price: 6 },
  { id: 'sencha', name: 'Sencha green tea', price: 8 },
  { id: 'rooibos', name: 'Rooibos red tea', price: 5 },
  { id: 'kettle', name: 'Copper kettle', price: 40 },
];
const cart = new Map();
let orders = 0;

function product(id) {
  const found = PRODUCTS.find(product => product.id === id);
  if (!found) throw new RangeError(`No product is called ${id}`);
  return found;
}

function searchProducts({ query = '' }) {
  return PRODUCTS.filter(({ name }) => name.toLowerCase().includes(query.toLowerCase()));
}

function viewCart() {
  const items = [...cart].map(([id, quantity]) => ({ id, quantity }));
  return { items, total: items.reduce((sum, { id, quantity }) => sum + product(id).price * quantity, 0) };
}

function addToCart({ id, quantity = 1 }) {
  if (!Number.isInteger(quantity) || quantity < 1) throw new RangeError('The quantity must be 1 or more');
  cart.set(product(id).id, (cart.get(id) ?? 0) + quantity);
  return draw();
}

function removeFromCart({ id }) {
  if (!cart.delete(id)) throw new RangeError(`${id} is not in the cart`);
  return draw();
}

function placeOrder() {
  if (!cart.size) throw new RangeError('The cart is empty');
  const order = { order: ++orders, ...viewCart() };
  cart.clear();
  draw(`Order ${order.order} is placed`);
  return order;
}

function row(text, label, onclick) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const item = make('li');
  item.append(make('span', { textContent: text }), make('button', { textContent: label, onclick }));
  return item;
}

function draw(news) {
  const now = viewCart();
  const rows = now.items.map(({ id, quantity }) => row(`${quantity} × ${product(id).name}`, 'Remove', () => removeFromCart({ id })));
  document.querySelector('#cart').replaceChildren(...rows);
  document.querySelector('#status').textContent = news ?? `Total: €${now.total}`;
  document.querySelector('#order').disabled = !cart.size;
  return now;
}

document.querySelector('#products').append(...PRODUCTS.map(({ id, name, price }) => row(`${name}, €${price}`, 'Add', () => addToCart({ id }))));
document.querySelector('#order').onclick = placeOrder;
draw();

const id = { type: 'string', description: "A product's id" };
const TOOLS = [
  ['search_products', 'Find products by name, with their ids and prices.', searchProducts, { query: { type: 'string' } }, { readOnlyHint: true }],
  ['view_cart', 'Show what is in the cart, and its total.', viewCart, {}, { readOnlyHint: true }],
  ['add_to_cart', 'Add a product to the cart.', addToCart, { id, quantity: { type: 'integer' } }, {}],
  ['remove_from_cart', 'Take a product out of the cart.', removeFromCart, { id }, {}],
  ['place_order', 'Check out: order all that is in the cart.', placeOrder, {}, { consequentialHint: true }],
];
for (const [name, description, execute, properties, annotations] of TOOLS) {
  const inputSchema = { type: 'object', properties, required: properties.id ? ['id'] : [] };
  document.modelContext?.registerTool({ name, description, inputSchema, annotations, execute });
}
