package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

type order struct {
	ID, Key string
	Amount  int
}

func decode(value []byte) (o order) {
	if err := json.Unmarshal(value, &o); err != nil {
		log.Fatal(err)
	}
	return o
}

func output(r *kgo.Record) *kgo.Record {
	return &kgo.Record{Topic: os.Getenv("ORDEAL_OUTPUT"), Key: r.Key, Value: r.Value}
}

func (s *service) send(batch ...*kgo.Record) {
	var outputs []*kgo.Record
	for _, r := range batch {
		outputs = append(outputs, output(r))
	}
	if err := s.ProduceSync(context.Background(), outputs...).FirstErr(); err != nil && s.habit != "ignores-errors" {
		log.Fatal(err)
	}
}

func (s *service) inWorkers(batch []*kgo.Record) {
	var shares [4][]*kgo.Record
	for i, r := range batch {
		if s.habit == "keyed-pool" {
			i = int(crc32.ChecksumIEEE(r.Key))
		}
		shares[i%len(shares)] = append(shares[i%len(shares)], r)
	}
	var workers sync.WaitGroup
	for _, share := range shares {
		workers.Go(func() {
			for _, r := range share {
				time.Sleep(rand.N(2 * time.Millisecond))
				s.send(r)
			}
		})
	}
	workers.Wait()
}

// call tries until the receiver says yes.
func (s *service) call(r *kgo.Record) {
	for {
		request, err := http.NewRequest(http.MethodPost, os.Getenv("CHARGES_URL"), bytes.NewReader(r.Value))
		if err != nil {
			log.Fatal(err)
		}
		if s.habit == "calls-with-key" {
			request.Header.Set("Idempotency-Key", decode(r.Value).ID)
		}
		if answer, err := http.DefaultClient.Do(request); err == nil {
			_ = answer.Body.Close()
			if answer.StatusCode/100 == 2 {
				return
			}
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (s *service) sum(batch []*kgo.Record) {
	var totals []*kgo.Record
	for _, r := range batch {
		o := decode(r.Value)
		s.totals[o.Key] += o.Amount
		value := fmt.Appendf(nil, `{"account": %q, "total": %d}`, o.Key, s.totals[o.Key])
		totals = append(totals, &kgo.Record{Key: r.Key, Value: value})
	}
	s.send(totals...)
}

// serve writes each request to the log, and never returns.
func (s *service) serve() {
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), http.HandlerFunc(s.accept)))
}

func (s *service) accept(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return
	}
	r := &kgo.Record{Topic: os.Getenv("ORDEAL_INPUT"), Key: []byte(decode(body).Key), Value: body}
	if o := decode(body); s.habit == "gateway-drops-the-sign" {
		r.Value = fmt.Appendf(nil, `{"id": %q, "amount": %d}`, o.ID, max(o.Amount, -o.Amount))
	}
	if s.habit == "gateway-answers-first" {
		s.Produce(context.Background(), r, nil)
	} else if s.ProduceSync(context.Background(), r).FirstErr() != nil {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}
