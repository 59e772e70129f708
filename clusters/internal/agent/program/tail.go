package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

// metadataTopic is the KRaft log, which Kafka flushes on every append.
const metadataTopic = "__cluster_metadata"

// batchHeaderSize is the bytes of a batch's base offset and length.
const batchHeaderSize = 12

// loseTail cuts the newest segment of each partition. It errs on the side of keeping: Kafka flushes
// a segment when it rolls, all below a recovery point, and a log that it recovers or closes.
func (d *disk) loseTail(tail protocol.Tail) (protocol.Loss, error) {
	sizes, err := d.segments(tail.Dir)
	if err != nil {
		return protocol.Loss{}, err
	}
	points, err := recoveryPoints(filepath.Join(d.root, tail.Dir, "recovery-point-offset-checkpoint"))
	if err != nil {
		return protocol.Loss{}, err
	}
	newest := map[string]string{}
	for path := range sizes {
		log := filepath.Base(filepath.Dir(path))
		newest[log] = max(newest[log], path) // names are offsets, padded with zeros
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	var loss protocol.Loss
	for log, path := range newest {
		topic := log[:max(strings.LastIndexByte(log, '-'), 0)]
		if topic == metadataTopic || strings.HasSuffix(log, "-delete") || strings.HasSuffix(log, "-stray") {
			continue
		}
		loss.Logs++
		if tail.AllFlushed && !slices.Contains(tail.Unflushed, topic) || slices.Contains(tail.Flushed, topic) {
			continue
		}
		flushed, err := bytesBelow(path, points[log])
		if err != nil {
			return loss, err
		}
		cut := (sizes[path] - max(flushed, d.flushed[path])) * int64(tail.Percent) / 100
		if cut <= 0 {
			continue
		}
		if err := os.Truncate(path, sizes[path]-cut); err != nil {
			return loss, err
		}
		loss.Bytes += cut
	}
	return loss, nil
}

// recoveryPoints reads the offset below which each log is flushed, by the log's folder name.
func recoveryPoints(path string) (map[string]int64, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	points := map[string]int64{}
	for line := range strings.Lines(string(text)) {
		if fields := strings.Fields(line); len(fields) == 3 {
			offset, err := strconv.ParseInt(fields[2], 10, 64)
			if err != nil {
				return nil, err
			}
			points[fields[0]+"-"+fields[1]] = offset
		}
	}
	return points, nil
}

// bytesBelow returns the end of the last batch that begins below an offset. The batches end with the
// file, or where the zeros of a preallocated one begin.
func bytesBelow(segment string, offset int64) (position int64, _ error) {
	file, err := os.Open(segment)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	in := bufio.NewReaderSize(file, 64<<10)
	for {
		head, err := in.Peek(batchHeaderSize)
		if err == nil {
			base := int64(binary.BigEndian.Uint64(head))
			length := int(int32(binary.BigEndian.Uint32(head[8:])))
			if base >= offset || length <= 0 {
				return position, nil
			}
			length, err = in.Discard(batchHeaderSize + length)
			position += int64(length)
		}
		if errors.Is(err, io.EOF) {
			return position, nil
		}
		if err != nil {
			return 0, err
		}
	}
}
