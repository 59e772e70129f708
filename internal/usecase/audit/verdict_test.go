package audit

import (
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
)

// audited returns the audit of one file for both roles, with | for a line's end.
func audited(t *testing.T, text string, change func(*Request)) *Audit {
	t.Helper()
	r := Request{Producer: "f.properties"}.in(deployed{"f.properties": text}.save(t, asItIs))
	if change != nil {
		change(&r)
	}
	a, err := newOrJava(r)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func hangsOn(a *Audit) string { return strings.Join(each(a.Report.HangsOn, Dependence.text), "\n") }

func TestATopicThatIsNotGivenHasKafkasDefault(t *testing.T) {
	noTopic := func(r *Request) { r.MinISR = 0 }
	a := audited(t, "acks=all", noTopic)
	leavesOpen(t, a, "lost-write")
	const want = "min.insync.replicas is Kafka's default of 1 (--topic or --min-insync-replicas); " +
		"with 2, nothing is left open"
	if got := hangsOn(a); got != want {
		t.Errorf("the answer hangs on %q", got)
	}
	if f := a.fix(); f.patch != nil || len(f.changes) != 1 || f.changes[0].Text != "min.insync.replicas=2" {
		t.Errorf("the fix is %+v", f)
	}
	if got := hangsOn(audited(t, "acks=1", noTopic)); got != "" {
		t.Errorf("with acks=1 the answer hangs on %q", got)
	}
}

func TestAPassSaysWhatItHangsOn(t *testing.T) {
	mustShow(t, hangsOn(audited(t, "enable.auto.commit=false", nil)),
		"(--client); before 3.0: lost-write", "(--commit); if before: lost-delivery",
		"(--keyless); if not: key-reorder")
	mustShow(t, hangsOn(audited(t, "spring.kafka.consumer.group-id=g", nil)),
		"ten times", "(--on-failure); if not: lost-delivery", "KafkaTemplate.send")
	if got := hangsOn(audited(t, "acks=all|enable.idempotence=true", nil)); strings.Contains(got, "--client") {
		t.Errorf("explicit settings hang on the version:\n%s", got)
	}
}

func TestWhatAServiceLeavesOpen(t *testing.T) {
	const (
		transactions = "transactional.id=a|isolation.level=read_committed|"
		manual       = "enable.auto.commit=false|"
		incoming     = "mp.messaging.incoming.a.connector=smallrye-kafka|kafka.acks=all|mp.messaging.incoming.a."
		spring       = "spring.kafka.producer.transaction-id-prefix=a|" +
			"spring.kafka.consumer.isolation-level=read_committed"
	)
	for _, c := range []struct {
		name, file, delivery string
		Service
		open, fault string
	}{
		{"offsets in the transaction", transactions + manual, "exactly-once", Service{Commit: transactional},
			"", "freeze-consumer"},
		{"offsets outside it", transactions + manual, "exactly-once", Service{}, "redelivery", ""},
		{"auto-commit beside it", transactions, "at-least-once", Service{Commit: transactional}, "lost-delivery", ""},
		{"Spring's transactions", spring, "exactly-once", Service{}, "", "freeze-consumer"},
		{"skipping in code", manual, "at-least-once", Service{OnFailure: skip}, "lost-delivery", sinkOutage},
		{"skipping in a transaction", transactions + manual, "exactly-once",
			Service{Commit: transactional, OnFailure: skip}, "lost-delivery", poison},
		{"a flag against a line", incoming + "failure-strategy=ignore", "at-least-once", Service{OnFailure: pause},
			"lost-delivery", sinkOutage},
		{"a framework's own thread", incoming + "enable.auto.commit=true", "at-least-once",
			Service{Processing: inline}, "lost-delivery", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := audited(t, c.file, func(r *Request) {
				r.Service, r.Claim.Delivery = c.Service, c.delivery
				r.MinISR = 2
			})
			leavesOpen(t, a, strings.Fields(c.open)...)
			faults := a.models.faults(clusters.Host{})
			if c.fault != "" && !slices.ContainsFunc(faults.faults, func(f keys) bool { return f["kind"] == c.fault }) {
				t.Errorf("the faults lack %s: %v", c.fault, faults.faults)
			}
			if _, err := a.models.scenario(a.Claim, faults, imitations); err != nil {
				t.Error(err)
			}
			if c.open == "" {
				return
			}
			changed := a.fix().models
			if _, err := changed.scenario(a.Claim, faults.after(changed), imitations); err != nil {
				t.Errorf("with the change: %v", err)
			}
		})
	}
}

func TestFlagsThatCannotBeTrue(t *testing.T) {
	dir := deployed{"plain": "acks=all", "transactions": "transactional.id=a"}.save(t, asItIs)
	for want, r := range map[string]Request{
		"needs a producer with a transactional.id": {Producer: "plain", Service: Service{Commit: transactional}},
		"a pool cannot": {Producer: "transactions", Service: Service{Commit: transactional, Processing: pool}},
		"--min-insync-replicas: it is above the 3": {Producer: "plain", Service: Service{MinISR: 4}},
		"must be from 1 to 5":                      {Producer: "plain", Service: Service{MinISR: -1}},
		"use pause or skip":                        {Producer: "plain", Service: Service{OnFailure: "drop"}},
	} {
		if _, err := New(r.in(dir)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestIgnoreDropsOneName(t *testing.T) {
	const file = "interceptor.classes=a.B|partitioner.class=a.C"
	a := audited(t, file, func(r *Request) { r.Ignore = []string{"interceptor.classes", "partitioner", "acks"} })
	reasons := a.Report.unmodelledReasons()
	if len(reasons) != 1 {
		t.Fatalf("the reasons are %q", reasons)
	}
	mustShow(t, reasons[0], "partitioner.class cannot be modelled", "ordeal init")
	mustShow(t, a.Report.Text(""), "interceptor.classes does not matter (--ignore)", `"partitioner" has no effect`)
	leavesOpen(t, audited(t, "acks=0", func(r *Request) { r.Ignore = []string{"acks"} }), "lost-write")

	held := Held{Delivery: history.AtLeastOnce, Order: history.KeyOrder}
	for want, result := range map[string]checker.Result{
		checker.Pass:         {Verdict: checker.Inconclusive, Reasons: reasons},
		checker.Inconclusive: {Verdict: checker.Inconclusive, Reasons: append([]string{"a fault missed"}, reasons...)},
		checker.Violation:    {Verdict: checker.Violation, Reasons: reasons},
	} {
		if got := a.Report.rest(&result, held); got.Verdict != want {
			t.Errorf("the rest is %s, want %s", got.Verdict, want)
		}
	}
}

func TestAnImitationThatNobodyAskedForCannotPass(t *testing.T) {
	t.Setenv("PATH", "")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	planned := func(text string, imitate bool) (job, error) {
		a := audited(t, text, func(r *Request) { r.Imitate = imitate })
		host := clusters.Host{Kind: clusters.Embedded}
		c := conditions{runner: &run.Runner{Note: func(string) {}}, host: host, faults: a.models.faults(host)}
		return a.job(t.Context(), a.models, c, len(a.models.risks(a.Claim)) > 0)
	}
	if _, err := planned("acks=all", false); err == nil || !strings.Contains(err.Error(), "--imitate") {
		t.Errorf("safe settings with no driver give %v", err)
	}
	if j, err := planned("acks=0", false); err != nil || !j.allBuiltIn() || len(j.Unverified) != 1 {
		t.Errorf("unsafe settings with no driver give %+v, %v", j, err)
	}
	if j, err := planned("acks=all", true); err != nil || !j.allBuiltIn() || len(j.Unverified) != 0 {
		t.Errorf("--imitate gives %+v, %v", j, err)
	}
}

func TestATransactionalServiceKeepsItsRealProducer(t *testing.T) {
	a := audited(t, "transactional.id=a|enable.auto.commit=false", func(r *Request) { r.Commit = transactional })
	m, why := a.models[0], a.models.whyImitated()
	with := [2]drivers.Client{realClients(m, producer), realClients(m, consumer)}
	if with != [2]drivers.Client{m.ofProducer.client, drivers.BuiltIn} || why == "" {
		t.Errorf("the clients are %v, because %q", with, why)
	}
}

func mustShow(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in\n%s", part, text)
		}
	}
}

// leavesOpen also requires that nothing else keeps the audit from passing.
func leavesOpen(t *testing.T, a *Audit, want ...string) {
	t.Helper()
	if got := slices.Concat(a.models.risks(a.Claim), a.Report.unmodelledReasons()); !slices.Equal(got, want) {
		t.Errorf("the files leave %q open, want %q", got, want)
	}
}

func (j job) allBuiltIn() bool {
	return j.ran[producer] == drivers.BuiltIn && j.ran[consumer] == drivers.BuiltIn
}
