package wire

import "slices"

// watcher is told when an entrance's port begins or ceases to refuse connections.
type watcher struct {
	entrance *entrance
	changed  func(port int, open bool)
	// told says that it has been called, and open what it was told last.
	told, open bool
}

// Watch tells of each port's state now, and of each change before [Proxy.Refuse] or its resume returns, until stop.
// It is for what relays the ports to another network.
func (all *Entrances) Watch(changed func(port int, open bool)) (stop func()) {
	watchers := map[*Proxy]*watcher{}
	for p, e := range all.at {
		watchers[p] = &watcher{entrance: e, changed: changed}
		p.watching.Lock()
		p.watchers = append(p.watchers, watchers[p])
		p.watching.Unlock()
		p.tellWatchers()
	}
	return func() {
		for p, w := range watchers {
			p.watching.Lock()
			p.watchers = slices.DeleteFunc(p.watchers, func(other *watcher) bool { return other == w })
			p.watching.Unlock()
		}
	}
}

func (p *Proxy) tellWatchers() {
	p.watching.Lock()
	defer p.watching.Unlock()
	for _, w := range p.watchers {
		p.mu.RLock()
		open := w.entrance.listener != nil
		p.mu.RUnlock()
		if !w.told || open != w.open {
			w.told = true
			w.open = open
			w.changed(int(portNumber(w.entrance.addr)), open)
		}
	}
}
