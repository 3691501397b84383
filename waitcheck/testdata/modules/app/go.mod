module example.com/app

go 1.24

require example.com/sdk v1.0.0

replace example.com/sdk => ../sdk
