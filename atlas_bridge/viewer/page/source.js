// What is known of the store. A saved file holds it all from the start; a served page asks as it goes.

const QUERY_LENGTH = 24000;

export class Source {
  datasets = new Map(); // null for a name that the store lacks
  processes = new Map();
  columns = new Map();
  #saved;
  #answers = new Map();

  constructor({ about, saved }) {
    this.about = about;
    this.#saved = saved;
    if (!saved) return;
    this.#keep(this.datasets, saved.datasets);
    this.#keep(this.processes, saved.processes);
    this.#keep(this.columns, saved.columns);
    for (const question of ["profile", "work"]) {
      for (const answer of saved[question]) this.#answers.set(JSON.stringify([question, { id: answer.id }]), answer);
    }
  }

  /** With `up` or `down`, the server may send what lies that many steps further, to save round trips. */
  loadDatasets(names, ahead = {}) {
    return this.#load("datasets", names, ahead);
  }

  loadProcesses(keys) {
    return this.#load("processes", keys);
  }

  loadColumns(names) {
    return this.#load("columns", names);
  }

  /** Every dataset's name and kind. */
  index() {
    return this.#saved?.datasets.map(({ id, kind }) => [id, kind]) ?? this.#once("index");
  }

  /** At least the column edges on this column's path, and whether the search for them was `cut` short. */
  flows(dataset, column) {
    return this.#saved ? { flows: this.#saved.flows, cut: false } : this.#once("flows", { id: dataset, column });
  }

  sensitive() {
    return this.#saved?.sensitive ?? this.#once("sensitive");
  }

  profile(name) {
    return this.#once("profile", { id: name });
  }

  /** A process's SQL and runs. */
  work(key) {
    return this.#once("work", { id: key });
  }

  #keep(known, records) {
    for (const record of records) known.set(record.id, record);
  }

  async #load(question, ids, more = {}) {
    const known = this[question];
    const missing = [...new Set(ids)].filter((id) => !known.has(id));
    if (!this.#saved) {
      for (const batch of batches(missing)) {
        this.#keep(known, await ask(question, [...batch.map((id) => ["id", id]), ...Object.entries(more)]));
      }
    }
    for (const id of missing) if (!known.has(id)) known.set(id, null);
  }

  #once(question, values = {}) {
    const key = JSON.stringify([question, values]);
    if (!this.#answers.has(key) && !this.#saved) {
      const answer = ask(question, values);
      answer.catch(() => this.#answers.delete(key));
      this.#answers.set(key, answer);
    }
    return this.#answers.get(key) ?? null;
  }
}

function batches(ids) {
  const made = [];
  let length = Infinity;
  for (const id of ids) {
    const size = String(new URLSearchParams({ id })).length + 1;
    if (length + size > QUERY_LENGTH) {
      made.push([]);
      length = 0;
    }
    made.at(-1).push(id);
    length += size;
  }
  return made;
}

async function ask(question, values) {
  const reply = await fetch(`api/${question}?${new URLSearchParams(values)}`).catch(() => {
    throw new Error("The viewer's server does not answer. Start `atlas-bridge ui` again.");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}
