// Package anomaly names the kinds of anomaly and says what each means.
package anomaly
