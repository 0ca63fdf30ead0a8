-- +goose Up
CREATE TABLE budget.centers (
    tenant  text,
    company text,
    code    text,
    name    text NOT NULL,
    PRIMARY KEY (tenant, company, code)
);

CREATE TABLE budget.lines (
    tenant      text,
    company     text,
    code        text,
    name        text NOT NULL,
    cost_center text,
    amount      numeric CHECK (amount >= 0),
    valid_from  date,
    active      boolean,
    PRIMARY KEY (tenant, company, code)
);

CREATE TABLE budget.items (
    tenant      text,
    company     text,
    code        text,
    name        text NOT NULL,
    parent_code text,
    PRIMARY KEY (tenant, company, code),
    FOREIGN KEY (tenant, company, parent_code) REFERENCES budget.items
);

-- Rows of items.import, from their batch until they join the chart. node and
-- parent join the task's id to a code, so that a lookup needs one index and no
-- statistics.
CREATE TABLE budget.staged_items (
    task_id     uuid,
    row_no      bigint,
    code        text NOT NULL,
    name        text NOT NULL,
    parent_code text,
    node        text GENERATED ALWAYS AS (task_id::text || code) STORED,
    parent      text GENERATED ALWAYS AS (task_id::text || parent_code) STORED,
    -- The order in which sound items can be inserted.
    position    bigint,
    orphan      boolean NOT NULL DEFAULT false,
    PRIMARY KEY (task_id, row_no)
);

CREATE INDEX ON budget.staged_items (node);
CREATE INDEX ON budget.staged_items (parent);

CREATE TABLE budget.invoices (
    tenant    text,
    company   text,
    number    text,
    customer  text NOT NULL,
    issued_on date,
    PRIMARY KEY (tenant, company, number)
);

CREATE TABLE budget.invoice_lines (
    tenant      text,
    company     text,
    number      text,
    position    integer,
    description text NOT NULL,
    quantity    numeric NOT NULL CHECK (quantity > 0),
    unit_price  numeric NOT NULL CHECK (unit_price >= 0),
    PRIMARY KEY (tenant, company, number, position),
    FOREIGN KEY (tenant, company, number) REFERENCES budget.invoices
);

CREATE TABLE budget.closings (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant    text NOT NULL,
    company   text NOT NULL,
    period    text NOT NULL,
    closed_at timestamptz
);

CREATE TABLE budget.closing_totals (
    closing_id  bigint REFERENCES budget.closings,
    cost_center text,
    amount      numeric NOT NULL,
    PRIMARY KEY (closing_id, cost_center)
);

CREATE TABLE budget.closing_requests (
    task_id      uuid PRIMARY KEY,
    requested_by text NOT NULL,
    requested_at timestamptz NOT NULL DEFAULT now()
);
