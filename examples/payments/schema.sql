drop table if exists bookings;
create table bookings (payment bigint not null, account text not null, cents integer not null);
