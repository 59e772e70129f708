// Command bench measures `ordeal scan`: on a dump against `jq -c .key`, on a dump a tenth as long, and on a live topic
// of real Kafka against a bare franz-go read. Each is a whole process, and they run in turn. It needs jq, Java and
// Maven, and 4 GB of temporary files.
package main
