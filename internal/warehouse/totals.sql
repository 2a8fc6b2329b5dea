-- One row for each customer, event and day of a test, with repeats, refunds and cancellations settled.
WITH source_events AS {{.Inlined}}(
{{.Events}}
),

-- The events that can concern the test, under the plan's names.
named AS (
  SELECT
    COALESCE({{.Text "customer_id"}}, {{.Text "email"}}) AS customer_id,
    {{.Text "email"}} AS email,
    e.{{.TimeColumn}} AS happened,
    {{- if .Has.event}}
    CASE COALESCE(LOWER(TRIM(REPLACE({{.Text "event"}}, '_', ' '))), '')
      {{- range .Meanings}}
      WHEN {{$.Literal .Name}} THEN {{.Expression}}
      {{- end}}
    END AS meaning,
    {{- else}}
    'order' AS meaning,
    {{- end}}
    {{.Number "value"}} AS amount,
    ABS(COALESCE({{.Number "refunded"}}, 0)) AS refunded,
    UPPER({{.Text "currency"}}) AS currency,
    {{- if .Has.currency}}
    CASE COALESCE(UPPER({{.Text "currency"}}), '')
      {{- range .Rates}}
      WHEN {{$.Literal .Name}} THEN {{.Expression}}
      {{- end}}
      ELSE 0
    END AS rate,
    {{- else}}
    1 AS rate,
    {{- end}}
    COALESCE({{.Flag "cancelled"}}, 0) AS cancelled,
    {{.Flag "order_total"}} AS is_total,
    {{.Text "event_id"}} AS event_id,
    {{.Text "order_id"}} AS order_id,
    {{.Text "campaign"}} AS campaign,
    {{.Text "experiment_id"}} AS experiment_id
  FROM source_events e
  WHERE e.{{.TimeColumn}} >= {{.From}} AND e.{{.TimeColumn}} <= {{.To}}
),

-- Amounts are in the plan's currency. Those that have no rate are 0, and unconverted names their currency.
entries AS (
  SELECT
    CASE WHEN n.customer_id LIKE '_%@%' THEN LOWER(n.customer_id) ELSE n.customer_id END AS customer_id,
    CASE WHEN n.email LIKE '_%@%' THEN LOWER(n.email) END AS email,
    CASE WHEN n.meaning = 'order' AND n.amount < 0 THEN 'refund' ELSE n.meaning END AS kind,
    CASE WHEN n.meaning = 'order' AND n.amount < 0 THEN 1 ELSE 0 END AS negative_line,
    CASE WHEN n.meaning = 'sent' THEN n.campaign END AS campaign,
    CASE WHEN n.meaning IN ('order', 'refund', 'cancellation') THEN {{.WithoutHash "n.event_id"}} END AS event_id,
    CASE WHEN n.meaning IN ('order', 'refund', 'cancellation') THEN {{.WithoutHash "n.order_id"}} END AS order_id,
    CASE WHEN n.meaning = 'cancellation' THEN 1 WHEN n.meaning IN ('order', 'refund', 'sent') THEN n.cancelled ELSE 0 END AS cancelled,
    CASE WHEN n.meaning IN ('order', 'refund') AND n.rate = 0 AND (n.amount <> 0 OR n.refunded <> 0) THEN n.currency END AS unconverted,
    CASE WHEN n.meaning = 'refund' AND n.refunded > 0 AND COALESCE(n.amount, 0) = 0 THEN n.refunded ELSE ABS(n.amount) END * n.rate AS amount,
    n.refunded * n.rate AS refunded, n.meaning, n.happened, n.is_total
  FROM named n
  WHERE n.customer_id IS NOT NULL AND n.meaning IS NOT NULL
    {{- if .Experiment}}
    AND (n.meaning <> 'sent' OR LOWER(n.experiment_id) = LOWER({{.Literal .Experiment}})
      {{- with .OwnCampaigns}} OR n.experiment_id IS NULL AND n.campaign IN ({{$.Literals .}}){{end}})
    {{- end}}
    {{- with .EntriesWithin}}
    AND (n.meaning <> 'trigger' OR {{.}})
    {{- end}}
    {{- with .SendsWithin}}
    AND (n.meaning <> 'sent' OR {{.}})
    {{- end}}
),

{{if or .Has.event_id .Has.order_id -}}
-- A row without an event id is no copy of another, so it gets a number of its own.
numbered AS (
  SELECT e.*,
    CASE WHEN e.event_id IS NULL THEN ROW_NUMBER() OVER (PARTITION BY e.customer_id ORDER BY e.happened) END AS row_id,
    CASE WHEN e.order_id IS NOT NULL THEN COALESCE(e.amount, 0) END AS line_amount
  FROM entries e
),

{{if .Has.event_id -}}
-- Copies of one event id count once. An order's different lines may share it.
once AS (
  SELECT n.customer_id, n.kind, n.campaign, n.order_id, n.event_id, n.row_id,
    MIN(n.happened) AS happened, MAX(n.amount) AS amount, MAX(n.refunded) AS refunded, MAX(n.cancelled) AS cancelled,
    MAX(n.is_total) AS is_total, MAX(n.negative_line) AS negative_line, MAX(n.unconverted) AS unconverted, MAX(n.email) AS email
  FROM numbered n
  GROUP BY n.customer_id, n.kind, n.campaign, n.order_id, n.event_id, n.row_id, n.line_amount
),
{{- else -}}
once AS (SELECT * FROM numbered),
{{- end}}

-- An event without an order id is the whole of the order that its copies name, or else of the one that has its event id.
keyed AS (
  SELECT o.*,
    COALESCE(o.order_id,
      {{- if and .Has.event_id .Has.order_id}}
      CASE WHEN o.event_id IS NOT NULL THEN
        CASE WHEN MIN(o.order_id) OVER (PARTITION BY o.customer_id, o.kind, o.event_id)
          = MAX(o.order_id) OVER (PARTITION BY o.customer_id, o.kind, o.event_id)
        THEN MIN(o.order_id) OVER (PARTITION BY o.customer_id, o.kind, o.event_id) END
      END,
      {{- end}}
      CASE WHEN o.kind <> 'cancellation' THEN o.event_id END) AS order_key,
    CASE WHEN o.order_id IS NULL THEN o.row_id END AS alone,
    CASE WHEN o.kind = 'refund' THEN o.happened END AS refunded_at,
    CASE WHEN o.cancelled = 1 THEN 'cancelled' WHEN o.order_id IS NULL THEN 'whole' WHEN o.is_total = 1 THEN 'total' ELSE 'line' END AS part,
    CASE WHEN o.kind = 'order' AND o.cancelled = 0 AND o.order_id IS NOT NULL AND o.is_total IS NULL AND o.amount > 0
      THEN o.amount END AS doubtful_amount
  FROM once o
),

-- An order's lines are summed, unless one has its total. So are those of each of its refunds.
summed AS (
  SELECT k.customer_id, k.kind, k.campaign, k.order_key, k.alone, MIN(k.happened) AS happened, MAX(k.email) AS email,
    GREATEST(
      COALESCE(MIN(CASE WHEN k.order_id IS NULL THEN k.cancelled END), 0),
      COALESCE(MIN(CASE WHEN k.order_id IS NOT NULL THEN k.cancelled END), 0)) AS cancelled,
    COALESCE(
      MAX(CASE WHEN k.part = 'total' THEN k.amount END),
      SUM(CASE WHEN k.part = 'line' THEN k.amount END),
      MAX(CASE WHEN k.part = 'whole' THEN k.amount END)) AS amount,
    -- Refunded amounts are the lines' own if they differ, or if each is that of its line. Otherwise they repeat the order's.
    GREATEST(
      MAX(CASE WHEN k.cancelled = 0 THEN k.refunded ELSE 0 END),
      CASE WHEN COUNT(CASE WHEN k.part = 'total' THEN 1 END) = 0 AND (
        MIN(CASE WHEN k.part = 'line' THEN k.refunded END) < MAX(CASE WHEN k.part = 'line' THEN k.refunded END)
        OR COUNT(CASE WHEN k.part = 'line' AND k.refunded <> COALESCE(k.amount, 0) THEN 1 END) = 0)
      THEN COALESCE(SUM(CASE WHEN k.part = 'line' THEN k.refunded END), 0) ELSE 0 END
    ) AS refunded,
    MAX(CASE WHEN k.cancelled = 0 THEN k.negative_line ELSE 0 END) AS negative_line,
    MAX(CASE WHEN k.cancelled = 0 THEN k.unconverted END) AS unconverted,
    COUNT(k.doubtful_amount) AS line_count,
    CASE WHEN MIN(k.doubtful_amount) < MAX(k.doubtful_amount) THEN 1 ELSE 0 END AS lines_differ
  FROM keyed k
  GROUP BY k.customer_id, k.kind, k.campaign, k.order_key, k.alone, k.refunded_at
),

-- Refunds claim their share of an order in turn. One without a value comes last, and claims all the rest.
claims AS (
  SELECT s.*,
    MAX(s.unconverted) OVER ({{.ByOrder}}) AS order_unconverted,
    MAX(s.cancelled) OVER ({{.ByOrder}}) AS order_cancelled,
    MAX(CASE WHEN s.kind = 'order' THEN COALESCE(s.amount, 0) END) OVER ({{.ByOrder}}) AS ordered,
    MAX(CASE WHEN s.kind = 'order' THEN s.happened END) OVER ({{.ByOrder}}) AS ordered_at,
    SUM(CASE WHEN s.kind = 'refund' THEN COALESCE(s.amount, 1E15) ELSE 0 END) OVER ({{.ByOrder}}) AS claimed,
    SUM(CASE WHEN s.kind = 'refund' THEN COALESCE(s.amount, 1E15) ELSE 0 END) OVER ({{.ByOrder}}
      ORDER BY CASE WHEN s.amount IS NULL THEN 1 ELSE 0 END, s.happened ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS claimed_before
  FROM summed s
),

-- An order whose own negative lines outweigh the others is a return.
judged AS (
  SELECT s.*,
    MAX(CASE WHEN s.negative_line = 1 AND s.happened = s.ordered_at AND s.amount > s.ordered + 1E-9 THEN 1 ELSE 0 END)
      OVER ({{.ByOrder}}) AS is_return
  FROM claims s
  WHERE s.order_cancelled = 0
),

-- Refunds take back no more than their order counted. One that is both an event and in the order's refunded amount counts once.
settled AS (
  SELECT j.customer_id, j.email, j.campaign, j.happened, j.amount, j.order_unconverted AS unconverted, j.line_count, j.lines_differ,
    CASE WHEN j.is_return = 1 THEN 'refund' ELSE j.kind END AS kind,
    CASE
      WHEN j.kind = 'order' AND j.is_return = 1 THEN j.ordered
      WHEN j.kind = 'order' THEN j.ordered - GREATEST(LEAST(j.refunded, j.ordered) - j.claimed, 0)
      WHEN j.kind = 'refund' AND (j.ordered IS NULL OR j.is_return = 1) THEN -j.amount
      WHEN j.kind = 'refund' THEN -LEAST(COALESCE(j.amount, 1E15), GREATEST(j.ordered - COALESCE(j.claimed_before, 0), 0))
    END AS revenue
  FROM judged j
),
{{- else -}}
settled AS (
  SELECT e.customer_id, e.email, e.campaign, e.happened, e.amount, e.unconverted, 0 AS line_count, 0 AS lines_differ, e.kind,
    CASE e.kind WHEN 'order' THEN GREATEST(COALESCE(e.amount, 0) - e.refunded, 0) WHEN 'refund' THEN -e.amount END AS revenue
  FROM entries e
  WHERE e.cancelled = 0
),
{{- end}}

counted AS (
  SELECT customer_id, email, campaign, unconverted, happened, amount, revenue, line_count, lines_differ, kind,
    CASE kind WHEN 'refund' THEN 'order' ELSE kind END AS event_name,
    CASE WHEN kind IN ('order', 'refund') THEN {{.Day}} END AS order_day
  FROM settled
  {{- range .Guarded}}
  UNION ALL
  SELECT customer_id, email, NULL, NULL, happened, NULL, NULL, 0, 0, {{.Expression}}, {{.Expression}}, NULL
  FROM entries WHERE meaning = {{$.Literal .Name}}
  {{- end}}
),

{{if .EntriesWithin -}}
-- Each customer's window runs from their first trigger. So triggers are taken together, and all else keeps its moment.
timed AS (SELECT c.*, CASE WHEN c.kind <> 'trigger' THEN c.happened END AS moment FROM counted c),

{{end -}}
totals AS (
  SELECT customer_id, email, event_name AS event, campaign, unconverted, order_day,{{if .EntriesWithin}} moment,{{end}}
    {{- range .Periods}}
    SUM(CASE WHEN kind <> 'refund' AND {{.Holds}} THEN 1 ELSE 0 END) AS {{.Count}},
    COUNT(CASE WHEN kind = 'order' AND {{.Holds}} THEN amount END) AS {{.Valued}},
    {{if $.Has.value}}SUM(CASE WHEN {{.Holds}} THEN revenue END){{else}}CAST(NULL AS {{$.NumberType}}){{end}} AS {{.Value}},
    {{- end}}
    -- These four show whether each of an order's lines repeats its whole amount.
    SUM(line_count) AS order_lines,
    SUM(CASE WHEN lines_differ = 0 AND line_count > 1 THEN line_count - 1 ELSE 0 END) AS repeated_lines,
    SUM(CASE WHEN lines_differ = 0 AND line_count > 1 THEN 1 ELSE 0 END) AS equal_orders,
    SUM(lines_differ) AS changing_orders,
    MIN(CASE WHEN kind <> 'refund' THEN happened END) AS first_at,
    MAX(CASE WHEN kind <> 'refund' THEN happened END) AS last_at
  FROM {{if .EntriesWithin}}timed{{else}}counted{{end}}
  GROUP BY customer_id, email, event_name, campaign, unconverted, order_day{{if .EntriesWithin}}, moment{{end}}

  -- One more row tells how far the log reaches, leaving out mistyped years.
  UNION ALL
  SELECT NULL, NULL, 'latest', NULL, NULL, NULL, {{if .EntriesWithin}}NULL, {{end}}{{range .Periods}}0, 0, 0, {{end}}0, 0, 0, 0, NULL, MAX(e.{{.TimeColumn}})
  FROM source_events e
  WHERE e.{{.TimeColumn}} >= {{.From}} AND e.{{.TimeColumn}} <= {{.Horizon}}
)

-- The last two columns show up a result that was cut short, or made for another test.
SELECT t.*, COUNT(*) OVER () AS result_rows, {{.Literal .Stamp}} AS stamp
FROM totals t
