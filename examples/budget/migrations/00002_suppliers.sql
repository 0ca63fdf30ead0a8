-- +goose Up
-- The same for every tenant.
CREATE TABLE budget.trades (
    id   integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE
);

INSERT INTO budget.trades (name) VALUES ('Cleaning'), ('Energy'), ('Office supplies'), ('Software'), ('Transport');

CREATE TABLE budget.suppliers (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant       text NOT NULL,
    company      text NOT NULL,
    code         varchar(20) NOT NULL,
    name         varchar(100) NOT NULL,
    trade_id     integer REFERENCES budget.trades,
    credit_limit numeric(12, 2) CHECK (credit_limit >= 0),
    active       boolean NOT NULL DEFAULT true,
    updated_at   timestamptz NOT NULL DEFAULT now(),
    UNIQUE (tenant, company, code)
);
