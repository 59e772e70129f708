// Package storage formats the log folders of KRaft nodes without a JVM start for each.
//
// All that Kafka's storage tool gives a broker is meta.properties, which [MetaFile] writes itself. A controller
// also gets bootstrap files, which depend only on the image and the feature levels. A [Formatter] has the tool
// write them once, and keeps them in the user's cache. A cache that is missing or damaged costs only time.
package storage
